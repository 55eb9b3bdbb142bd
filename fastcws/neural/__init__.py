"""The GCNN/LSTM word model."""

from fastcws.neural.decoding import load_decoder

__all__ = ["load_decoder"]
