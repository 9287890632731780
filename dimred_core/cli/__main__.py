from dimred_core.cli import main

raise SystemExit(main())
