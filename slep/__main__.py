import sys

from slep.cli import main

sys.exit(main())
