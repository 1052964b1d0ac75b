"""The Python interface. Its names are imported from `esn_campaign` itself."""
