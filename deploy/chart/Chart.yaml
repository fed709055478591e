apiVersion: v2
name: berth
description: A placement control plane for private clouds.
type: application
version: 0.1.0
appVersion: 0.1.0
