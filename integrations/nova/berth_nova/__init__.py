"""Lets a stock Nova scheduler ask Berth. The filter and the weigher are in `scheduler`."""
