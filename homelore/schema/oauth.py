"""What `homelore login` and the server that it signs in to must agree on."""

DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
DEVICE_CLIENT = "homelore-cli"
SLOW_DOWN_SECONDS = 5  # RFC 8628, section 3.5.
