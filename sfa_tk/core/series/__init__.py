"""SFA on a time series with gaps, delays and few rows, in one piece or chunk by chunk."""
