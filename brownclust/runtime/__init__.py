"""The machine that we run on: compiling kernels, its cores and memory, and progress."""
