"""The model client, the tool loop, and the roles and workflows that use them."""
