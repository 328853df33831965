from purecart.cli import main

raise SystemExit(main())
