"""Which latent traits explain these columns?"""
