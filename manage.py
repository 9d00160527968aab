#!/usr/bin/env python3
from shiftswap.cli import main

if __name__ == "__main__":
    main()
