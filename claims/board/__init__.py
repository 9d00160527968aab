"""The charge nurse's pages, and the queries behind them."""
