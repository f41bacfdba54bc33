"""What programs and the app call: a model that scores rows and says what came of them."""
