"""Linear-chain CRFs: trained by CRFsuite, and decoded in NumPy."""
