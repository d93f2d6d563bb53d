from tests.platforms import needs_training

needs_training()
