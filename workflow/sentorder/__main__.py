import sys

from sentorder.commands.main import main

sys.exit(main())
