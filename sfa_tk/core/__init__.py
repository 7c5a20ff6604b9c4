"""The numerics, on plain arrays. Nothing here knows of structs, handles or scikit-learn."""
