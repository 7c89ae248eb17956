"""The script behind the `curvesieve-cli` executable."""

from curvesieve.core.cli.main import main

raise SystemExit(main())
