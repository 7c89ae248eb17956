"""The script behind the `curvesieve` executable."""

from curvesieve.gui.start import main

raise SystemExit(main())
