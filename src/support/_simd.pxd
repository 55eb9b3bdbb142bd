# Vector code is plain loops that compilers vectorise, and the few primitives of simd.h.

from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "support/simd.h" nogil:
    # As a return type, this compiles a function and all that it calls for AVX2.
    ctypedef void avx2_copy "FASTCWS_AVX2 void"
    # Outputs that overlap nothing else, so that a loop needs no check of that.
    ctypedef uint8_t* out8 "uint8_t* __restrict"
    ctypedef uint16_t* out16 "uint16_t* __restrict"
    ctypedef uint32_t* out32 "uint32_t* __restrict"

    void prefetch "fastcws_prefetch"(const void* address)
    int lowest_bit "fastcws_lowest_bit"(uint64_t bits)
    bint has_avx2 "fastcws_has_avx2"()
    void sum_rows "fastcws_sum_rows"(
        const int8_t*, const uint32_t*, ptrdiff_t, ptrdiff_t, int, ptrdiff_t, int16_t*
    )
    void sum_rows_avx2 "fastcws_sum_rows_avx2"(
        const int8_t*, const uint32_t*, ptrdiff_t, int, ptrdiff_t, int16_t*
    )
    void sum_wide_rows "fastcws_sum_wide_rows"(
        const int32_t*, const uint32_t*, ptrdiff_t, ptrdiff_t, int, ptrdiff_t, int32_t*
    )
    void add_to_row "fastcws_add_to_row"(
        const int32_t*, const int32_t*, int32_t, double, int32_t*, double*
    )
    void planes_avx2 "fastcws_planes_avx2"(const int16_t*, ptrdiff_t, int16_t*, ptrdiff_t)
    uint32_t flag_bits "fastcws_flag_bits"(const uint8_t* flags, int bit)
    ptrdiff_t list_flags "fastcws_list_flags"(const uint8_t*, ptrdiff_t, int32_t, int32_t*)


cdef enum:
    VECTOR = 32  # the most items that a loop handles at once


cdef inline Py_ssize_t whole_vectors(Py_ssize_t count) noexcept nogil:
    """A loop over this many has no scalar remainder. Its arrays must have the room."""
    return (count + VECTOR - 1) & -<Py_ssize_t>VECTOR


cdef inline Py_ssize_t half_vectors(Py_ssize_t count) noexcept nogil:
    """The same to half a vector, which wastes less on a short text."""
    return (count + 15) & -16


cdef inline uint32_t first_bits(Py_ssize_t count) noexcept nogil:
    """Those of `flag_bits` that stand for the first `count` flags, which are at least one."""
    return ~0U >> max(32 - count, 0)


cdef inline void to_bytes(const uint16_t* small, Py_ssize_t count, out8 narrow) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        narrow[i] = <uint8_t>small[i]
