#!/usr/bin/env python
from ideagene.cli import main

if __name__ == "__main__":
    main()
