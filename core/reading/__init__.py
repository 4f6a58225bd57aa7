"""Lines to digits and signs, and the `Recognizer` that reads them."""
