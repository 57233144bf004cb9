"""`Clusters` and `LanguageModel` as users see them: the values, with every operation as a method."""
