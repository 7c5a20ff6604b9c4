"""The Space Folding Model of Pham, Tachibana, Yoshikawa and Furuhashi, on plain arrays."""
