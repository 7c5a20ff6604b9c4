"""What a fit leaves behind, and how it is applied and stored."""
