"""The second engine: ridge regression in rival function spaces, judged on left-out rows."""
