import sys

from fastcws.cli import main

sys.exit(main())
