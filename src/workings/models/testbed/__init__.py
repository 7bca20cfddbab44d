"""The comparative study's "super solver": any encoder, graph layer and decoder, composed by settings."""
