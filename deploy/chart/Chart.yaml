apiVersion: v2
name: berth
description: "A placement control plane for private clouds: VMs, volumes, pods, reservations and maintenance on one ledger, with a reason for every answer."
type: application
version: 0.1.0
appVersion: 0.1.0
