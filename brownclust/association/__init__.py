"""Words that occur together more than chance allows: section 4 of Brown et al. 1992."""
