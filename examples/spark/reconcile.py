"""spark-submit --master URL reconcile.py --day 2026-03-08, or with any other options of `clearday reconcile`."""

import sys

from clearday.spark import main

sys.exit(main())
