# Written by `berth crds`. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hypervisors.kvm.cloud.sap
spec:
  group: kvm.cloud.sap
  scope: Cluster
  names:
    kind: Hypervisor
    listKind: HypervisorList
    plural: hypervisors
    singular: hypervisor
    shortNames:
      - hv
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Zone
          type: string
          jsonPath: .metadata.labels.topology\.kubernetes\.io/zone
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Maintenance
          type: string
          jsonPath: .spec.maintenance
        - name: CPU
          type: string
          jsonPath: .status.capacity.cpu
        - name: CPU used
          type: string
          jsonPath: .status.allocation.cpu
        - name: Memory
          type: string
          jsonPath: .status.capacity.memory
        - name: Memory used
          type: string
          jsonPath: .status.allocation.memory
        - name: Instances
          type: string
          jsonPath: .status.numInstances
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Hypervisor, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                customTraits:
                  type: array
                  items:
                    type: string
                aggregates:
                  type: array
                  items:
                    type: string
                groups:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      trait:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                        properties:
                          name:
                            type: string
                      aggregate:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                        properties:
                          name:
                            type: string
                          uuid:
                            type: string
                          metadata:
                            type: object
                            additionalProperties:
                              type: string
                allowedProjects:
                  description: Project ids. An empty list admits all.
                  type: array
                  items:
                    type: string
                maintenance:
                  type: string
                  enum:
                    - ""
                    - manual
                    - auto
                    - ha
                    - termination
                maintenanceReason:
                  type: string
                overcommit:
                  type: object
                  additionalProperties:
                    type: number
                    minimum: 1
                    maximum: 1000
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                capacity:
                  description: What is physically there for instances, before overcommit.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                effectiveCapacity:
                  description: Capacity after overcommit. Derived from spec.overcommit where absent.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                allocation:
                  description: What the instances take.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                cells:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - cellID
                    properties:
                      cellID:
                        type: integer
                        minimum: 0
                      capacity:
                        description: What is physically there for instances, before overcommit.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                      effectiveCapacity:
                        description: Capacity after overcommit. Derived from spec.overcommit where absent.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                      allocation:
                        description: What the instances take.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                instances:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - id
                    properties:
                      id:
                        type: string
                        minLength: 1
                      name:
                        type: string
                      active:
                        type: boolean
                      resources:
                        description: This instance's share of the allocation.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                      berth:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          cells:
                            description: Its share of each cell. What is bound to no cell is not listed.
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - cellID
                                - resources
                              properties:
                                cellID:
                                  type: integer
                                  minimum: 0
                                resources:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                numInstances:
                  type: integer
                traits:
                  type: array
                  items:
                    type: string
                aggregates:
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                libVirtVersion:
                  type: string
                hypervisorVersion:
                  type: string
                operatingSystem:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    version:
                      type: string
                    variantID:
                      type: string
                    prettyVersion:
                      type: string
                    kernelName:
                      type: string
                    kernelRelease:
                      type: string
                    kernelVersion:
                      type: string
                    hardwareVendor:
                      type: string
                    hardwareModel:
                      type: string
                    firmwareVendor:
                      type: string
                    firmwareVersion:
                      type: string
                capabilities:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    cpuArch:
                      type: string
                    cpus:
                      description: All of them, with those that the host keeps.
                      x-kubernetes-preserve-unknown-fields: true
                    memory:
                      description: All of it, with what the host keeps.
                      x-kubernetes-preserve-unknown-fields: true
                domainCapabilities:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    arch:
                      type: string
                    hypervisorType:
                      type: string
                    supportedCpuModes:
                      type: array
                      items:
                        type: string
                    supportedDevices:
                      type: array
                      items:
                        type: string
                    supportedFeatures:
                      type: array
                      items:
                        type: string
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    childTraits:
                      description: The traits of the host's child providers, such as GPUs.
                      type: array
                      items:
                        type: string
                    servers:
                      description: What Nova says about the instances.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - id
                        properties:
                          id:
                            type: string
                          flavor:
                            type: string
                          flavorGroup:
                            type: string
                          project:
                            type: string
                          group:
                            type: string
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pipelines.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: Pipeline
    listKind: PipelineList
    plural: pipelines
    singular: pipeline
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Domain
          type: string
          jsonPath: .spec.schedulingDomain
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: All steps ready
          type: string
          jsonPath: .status.conditions[?(@.type=="AllStepsReady")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Pipeline, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - schedulingDomain
                - type
              properties:
                schedulingDomain:
                  type: string
                  enum:
                    - nova
                    - cinder
                    - manila
                    - machines
                    - pods
                type:
                  type: string
                  enum:
                    - filter-weigher
                    - detector
                description:
                  type: string
                ignorePreselection:
                  description: A request that offers no host gets the whole fleet.
                  type: boolean
                createDecisions:
                  type: boolean
                createHistory:
                  type: boolean
                filters:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        minLength: 1
                      alias:
                        description: Tells two uses of one step apart in explanations.
                        type: string
                      description:
                        type: string
                      params:
                        description: An object, or a list of {key, <type>Value} entries.
                        x-kubernetes-preserve-unknown-fields: true
                      scope:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          sandbox:
                            description: Explain the step, but do not apply it.
                            type: boolean
                          specSelectors:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - subject
                                - value
                                - action
                              properties:
                                subject:
                                  type: string
                                  enum:
                                    - flavor
                                    - vmware
                                type:
                                  type: string
                                  enum:
                                    - infix
                                    - bool
                                value:
                                  x-kubernetes-preserve-unknown-fields: true
                                action:
                                  type: string
                                  enum:
                                    - skip
                                    - continue
                          hostSelectors:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - subject
                                - value
                                - operation
                              properties:
                                subject:
                                  type: string
                                  enum:
                                    - trait
                                    - hypervisorType
                                type:
                                  type: string
                                  enum:
                                    - infix
                                value:
                                  type: string
                                operation:
                                  type: string
                                  enum:
                                    - union
                                    - difference
                                    - intersection
                weighers:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        minLength: 1
                      alias:
                        description: Tells two uses of one step apart in explanations.
                        type: string
                      description:
                        type: string
                      params:
                        description: An object, or a list of {key, <type>Value} entries.
                        x-kubernetes-preserve-unknown-fields: true
                      scope:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          sandbox:
                            description: Explain the step, but do not apply it.
                            type: boolean
                          specSelectors:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - subject
                                - value
                                - action
                              properties:
                                subject:
                                  type: string
                                  enum:
                                    - flavor
                                    - vmware
                                type:
                                  type: string
                                  enum:
                                    - infix
                                    - bool
                                value:
                                  x-kubernetes-preserve-unknown-fields: true
                                action:
                                  type: string
                                  enum:
                                    - skip
                                    - continue
                          hostSelectors:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - subject
                                - value
                                - operation
                              properties:
                                subject:
                                  type: string
                                  enum:
                                    - trait
                                    - hypervisorType
                                type:
                                  type: string
                                  enum:
                                    - infix
                                value:
                                  type: string
                                operation:
                                  type: string
                                  enum:
                                    - union
                                    - difference
                                    - intersection
                      multiplier:
                        type: number
                        minimum: -1000000000000
                        maximum: 1000000000000
                detectors:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        minLength: 1
                      alias:
                        description: Tells two uses of one step apart in explanations.
                        type: string
                      description:
                        type: string
                      params:
                        description: An object, or a list of {key, <type>Value} entries.
                        x-kubernetes-preserve-unknown-fields: true
                      scope:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          sandbox:
                            description: Explain the step, but do not apply it.
                            type: boolean
                          specSelectors:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - subject
                                - value
                                - action
                              properties:
                                subject:
                                  type: string
                                  enum:
                                    - flavor
                                    - vmware
                                type:
                                  type: string
                                  enum:
                                    - infix
                                    - bool
                                value:
                                  x-kubernetes-preserve-unknown-fields: true
                                action:
                                  type: string
                                  enum:
                                    - skip
                                    - continue
                          hostSelectors:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - subject
                                - value
                                - operation
                              properties:
                                subject:
                                  type: string
                                  enum:
                                    - trait
                                    - hypervisorType
                                type:
                                  type: string
                                  enum:
                                    - infix
                                value:
                                  type: string
                                operation:
                                  type: string
                                  enum:
                                    - union
                                    - difference
                                    - intersection
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    trustCaller:
                      description: Where Berth lacks data on an offered host, let it pass. Rank unknown ones last.
                      type: boolean
                    callerWeights:
                      description: Whether the caller's weights enter the score, or only break ties.
                      type: string
                      enum:
                        - score
                        - ties
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reservations.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: Reservation
    listKind: ReservationList
    plural: reservations
    singular: reservation
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Project
          type: string
          jsonPath: .spec.committedResourceReservation.projectID
        - name: Flavor
          type: string
          jsonPath: .spec.committedResourceReservation.resourceName
        - name: CPU
          type: string
          jsonPath: .spec.resources.cpu
        - name: Memory
          type: string
          jsonPath: .spec.resources.memory
        - name: Zone
          type: string
          jsonPath: .spec.availabilityZone
        - name: Host
          type: string
          jsonPath: .status.host
        - name: Held
          type: string
          jsonPath: .status.berth.summary.held
        - name: Used
          type: string
          jsonPath: .status.berth.summary.used
        - name: Unplaced
          type: string
          jsonPath: .status.berth.summary.unplaced
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Reservation, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - type
              properties:
                type:
                  type: string
                  enum:
                    - CommittedResourceReservation
                    - FailoverReservation
                    - InFlightReservation
                schedulingDomain:
                  type: string
                availabilityZone:
                  type: string
                resources:
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                startTime:
                  description: It holds nothing before this time.
                  type: string
                  format: date-time
                endTime:
                  description: It holds nothing from this time on.
                  type: string
                  format: date-time
                targetHost:
                  type: string
                committedResourceReservation:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    resourceName:
                      description: The flavor that may use it, unless resourceGroup is set.
                      type: string
                    resourceGroup:
                      description: The quota:hw_version of the flavors that may use it.
                      type: string
                    projectID:
                      type: string
                    domainID:
                      type: string
                    creator:
                      type: string
                    commitmentUUID:
                      type: string
                    parentGeneration:
                      type: integer
                    allocations:
                      type: object
                      additionalProperties:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - resources
                        properties:
                          creationTimestamp:
                            type: string
                            format: date-time
                          resources:
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                failoverReservation:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    resourceGroup:
                      type: string
                inFlightReservation:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    vmID:
                      type: string
                    userID:
                      type: string
                    projectID:
                      type: string
                    intent:
                      type: string
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    scope:
                      description: With zone, it holds its resources in availabilityZone, on no particular host.
                      type: string
                      enum:
                        - host
                        - zone
                    extraSpecs:
                      description: Those of the flavor. Berth asks Nova if unset.
                      type: object
                      additionalProperties:
                        type: string
                    pipeline:
                      description: Chooses its host, in place of the server's reservationPipeline.
                      type: string
                    countsRunning:
                      description: Every matching VM on its host uses it, even one that was there before.
                      type: boolean
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                host:
                  type: string
                committedResourceReservation:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    allocations:
                      x-kubernetes-preserve-unknown-fields: true
                    observedParentGeneration:
                      type: integer
                failoverReservation:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    allocations:
                      type: object
                      additionalProperties:
                        type: string
                    lastChanged:
                      type: string
                      format: date-time
                    acknowledgedAt:
                      type: string
                      format: date-time
                inFlightReservation:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {}
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    held:
                      description: Kept free for its owner.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    used:
                      description: Taken by its owner's VMs and their claims.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    unplaced:
                      description: Promised, with no room for it.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    summary:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        held:
                          type: string
                        used:
                          type: string
                        unplaced:
                          type: string
                    charge:
                      description: Its resources as pinned CPUs and huge pages.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: committedresources.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: CommittedResource
    listKind: CommittedResourceList
    plural: committedresources
    singular: committedresource
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Project
          type: string
          jsonPath: .spec.projectID
        - name: Zone
          type: string
          jsonPath: .spec.availabilityZone
        - name: Flavor group
          type: string
          jsonPath: .spec.flavorGroupName
        - name: Amount
          type: string
          jsonPath: .spec.amount
        - name: State
          type: string
          jsonPath: .spec.state
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A CommittedResource, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - projectID
                - availabilityZone
                - flavorGroupName
                - resourceType
                - amount
                - state
              properties:
                projectID:
                  type: string
                availabilityZone:
                  type: string
                flavorGroupName:
                  type: string
                resourceType:
                  type: string
                  enum:
                    - memory
                    - cores
                amount:
                  x-kubernetes-preserve-unknown-fields: true
                state:
                  type: string
                  enum:
                    - planned
                    - pending
                    - guaranteed
                    - confirmed
                    - superseded
                    - expired
                startTime:
                  type: string
                  format: date-time
                endTime:
                  type: string
                  format: date-time
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                acceptedSpec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - projectID
                    - availabilityZone
                    - flavorGroupName
                    - resourceType
                    - amount
                    - state
                  properties:
                    projectID:
                      type: string
                    availabilityZone:
                      type: string
                    flavorGroupName:
                      type: string
                    resourceType:
                      type: string
                      enum:
                        - memory
                        - cores
                    amount:
                      x-kubernetes-preserve-unknown-fields: true
                    state:
                      type: string
                      enum:
                        - planned
                        - pending
                        - guaranteed
                        - confirmed
                        - superseded
                        - expired
                    startTime:
                      type: string
                      format: date-time
                    endTime:
                      type: string
                      format: date-time
                usedResources:
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: projectquotas.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: ProjectQuota
    listKind: ProjectQuotaList
    plural: projectquotas
    singular: projectquota
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Project
          type: string
          jsonPath: .spec.projectID
        - name: Zone
          type: string
          jsonPath: .spec.availabilityZone
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A ProjectQuota, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - projectID
                - availabilityZone
              properties:
                projectID:
                  type: string
                availabilityZone:
                  type: string
                quota:
                  type: object
                  additionalProperties:
                    type: integer
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                paygUsage:
                  type: object
                  additionalProperties:
                    type: integer
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: decisions.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: Decision
    listKind: DecisionList
    plural: decisions
    singular: decision
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Domain
          type: string
          jsonPath: .spec.schedulingDomain
        - name: Resource
          type: string
          jsonPath: .spec.resourceID
        - name: Pipeline
          type: string
          jsonPath: .spec.pipelineRef.name
        - name: Host
          type: string
          jsonPath: .status.result.targetHost
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Decision, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - schedulingDomain
                - pipelineRef
                - resourceID
              properties:
                schedulingDomain:
                  description: nova, cinder, manila, machines or pods.
                  type: string
                pipelineRef:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                resourceID:
                  description: The workload's id.
                  type: string
                intent:
                  type: string
                novaRaw:
                  description: The body of a Nova call.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {}
                cinderRaw:
                  description: The body of a Cinder call.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {}
                manilaRaw:
                  description: The body of a Manila call.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {}
                machineRef:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                podRef:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                result:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    targetHost:
                      type: string
                    orderedHosts:
                      description: Best first; at most 1,000.
                      type: array
                      items:
                        type: string
                    rawInWeights:
                      description: Like the next three, for the ten best hosts.
                      type: object
                      additionalProperties:
                        type: number
                    normalizedInWeights:
                      type: object
                      additionalProperties:
                        type: number
                    stepResults:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - stepName
                          - activations
                        properties:
                          stepName:
                            type: string
                          activations:
                            type: object
                            additionalProperties:
                              type: number
                    aggregatedOutWeights:
                      type: object
                      additionalProperties:
                        type: number
                explanation:
                  type: string
                precedence:
                  description: How many decisions the workload had before.
                  type: integer
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: histories.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: History
    listKind: HistoryList
    plural: histories
    singular: history
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Domain
          type: string
          jsonPath: .spec.schedulingDomain
        - name: Resource
          type: string
          jsonPath: .spec.resourceID
        - name: Zone
          type: string
          jsonPath: .spec.availabilityZone
        - name: Host
          type: string
          jsonPath: .status.current.targetHost
        - name: Status
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Decided
          type: string
          jsonPath: .status.current.timestamp
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A History, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - schedulingDomain
                - resourceID
              properties:
                schedulingDomain:
                  description: nova, cinder, manila, machines or pods.
                  type: string
                resourceID:
                  type: string
                availabilityZone:
                  type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                current:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - timestamp
                    - pipelineRef
                    - intent
                  properties:
                    timestamp:
                      type: string
                      format: date-time
                    pipelineRef:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                    intent:
                      type: string
                    successful:
                      type: boolean
                    orderedHosts:
                      description: The three best.
                      type: array
                      items:
                        type: string
                    targetHost:
                      type: string
                    explanation:
                      type: string
                history:
                  description: The ten before, oldest first.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - timestamp
                      - pipelineRef
                      - intent
                    properties:
                      timestamp:
                        type: string
                        format: date-time
                      pipelineRef:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                      intent:
                        type: string
                      successful:
                        type: boolean
                      orderedHosts:
                        description: The three best.
                        type: array
                        items:
                          type: string
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deschedulings.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: Descheduling
    listKind: DeschedulingList
    plural: deschedulings
    singular: descheduling
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: From
          type: string
          jsonPath: .spec.prevHost
        - name: Target
          type: string
          jsonPath: .status.berth.target
        - name: Phase
          type: string
          jsonPath: .status.berth.phase
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Descheduling, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                ref:
                  description: The VM's id.
                  type: string
                refType:
                  description: novaServerUUID
                  type: string
                prevHost:
                  description: The VM is moved only if it is on this host.
                  type: string
                prevHostType:
                  description: novaComputeHostName
                  type: string
                targetHost:
                  description: Where it shall go. Without one, Berth chooses.
                  type: string
                reason:
                  type: string
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    owner:
                      description: Who planned the move, such as maintenance/NAMESPACE/NAME.
                      type: string
                    allowCold:
                      description: Consent to stop a running VM and move it cold, if it cannot move live.
                      type: boolean
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                newHost:
                  type: string
                newHostType:
                  type: string
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    phase:
                      type: string
                      enum:
                        - Waiting
                        - Migrating
                        - Confirming
                        - Arriving
                        - Succeeded
                        - Failed
                        - Cancelled
                        - DryRun
                    message:
                      description: What it waits for, or how it ended.
                      type: string
                    target:
                      description: The host on which room is held. A failed attempt may change it.
                      type: string
                    method:
                      type: string
                      enum:
                        - live
                        - cold
                    attempts:
                      description: Those made so far, with the one under way.
                      type: integer
                    lastError:
                      description: Why the last attempt failed.
                      type: string
                    startedAt:
                      type: string
                      format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodemaintenances.maintenance.nvidia.com
spec:
  group: maintenance.nvidia.com
  scope: Namespaced
  names:
    kind: NodeMaintenance
    listKind: NodeMaintenanceList
    plural: nodemaintenances
    singular: nodemaintenance
    shortNames:
      - nm
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Node
          type: string
          jsonPath: .spec.nodeName
        - name: Requestor
          type: string
          jsonPath: .spec.requestorID
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Phase
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.nodeName
        - jsonPath: .spec.requestorID
      schema:
        openAPIV3Schema:
          description: A NodeMaintenance, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - requestorID
                - nodeName
              properties:
                requestorID:
                  type: string
                  maxLength: 63
                nodeName:
                  description: A Node, a Hypervisor, or both.
                  type: string
                  minLength: 1
                additionalRequestors:
                  description: Others who share the request. It ends only once this list is empty.
                  type: array
                  items:
                    type: string
                cordon:
                  description: Whether to cordon a Node. Default true.
                  type: boolean
                waitForPodCompletion:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    podSelector:
                      description: As in app=web. Without one, every pod.
                      type: string
                    timeoutSeconds:
                      description: Default 0, which is for ever.
                      type: integer
                      minimum: 0
                drainSpec:
                  description: Without one, no pod is evicted.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    force:
                      description: Also evict pods that no controller will replace.
                      type: boolean
                    deleteEmptyDir:
                      description: Also evict pods that have an emptyDir.
                      type: boolean
                    podSelector:
                      description: As in app=web. Without one, every pod.
                      type: string
                    timeoutSeconds:
                      description: Of one attempt, after which the next begins. Default 300.
                      type: integer
                      minimum: 0
                    podEvictionFilters:
                      description: Evict only the pods that request a resource which one of these matches.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          byResourceNameRegex:
                            type: string
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    reason:
                      description: Shown wherever the host is found closed.
                      type: string
                      maxLength: 150
                    skipFitCheck:
                      description: Grant it even if something has no place.
                      type: boolean
                    allowCold:
                      description: Consent to restart VMs that cannot move live.
                      type: boolean
                    drainDeadlineSeconds:
                      description: In place of the configuration's.
                      type: integer
                      minimum: 0
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                waitForCompletion:
                  type: array
                  items:
                    type: string
                drain:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - totalPods
                    - evictionPods
                    - drainProgress
                  properties:
                    totalPods:
                      type: integer
                    evictionPods:
                      type: integer
                    drainProgress:
                      type: integer
                    waitForEviction:
                      type: array
                      items:
                        type: string
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    plan:
                      description: The id that its Deschedulings are labelled with.
                      type: string
                    moves:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - workload
                          - subject
                          - to
                          - state
                        properties:
                          workload:
                            type: string
                          subject:
                            type: string
                            enum:
                              - workload
                              - slot
                          to:
                            type: string
                          state:
                            type: string
                            enum:
                              - held
                              - moving
                              - done
                              - failed
                    blockers:
                      description: What has no place, or cannot leave.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - workload
                          - host
                          - code
                          - message
                        properties:
                          workload:
                            type: string
                          host:
                            description: Where it is now.
                            type: string
                          code:
                            type: string
                          message:
                            type: string
                    unchecked:
                      description: What the plan could not check.
                      type: array
                      items:
                        type: string
          x-kubernetes-validations:
            - rule: self.spec.nodeName == oldSelf.spec.nodeName
              message: spec.nodeName cannot change
            - rule: self.spec.requestorID == oldSelf.spec.requestorID
              message: spec.requestorID cannot change
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: maintenanceoperatorconfigs.maintenance.nvidia.com
spec:
  group: maintenance.nvidia.com
  scope: Namespaced
  names:
    kind: MaintenanceOperatorConfig
    listKind: MaintenanceOperatorConfigList
    plural: maintenanceoperatorconfigs
    singular: maintenanceoperatorconfig
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Parallel
          type: string
          jsonPath: .spec.maxParallelOperations
        - name: Unavailable
          type: string
          jsonPath: .spec.maxUnavailable
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A MaintenanceOperatorConfig, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                maxParallelOperations:
                  description: Hosts in maintenance at once. A share is rounded up, and 0 is no limit.
                  x-kubernetes-preserve-unknown-fields: true
                maxUnavailable:
                  description: Hosts that are down, closed or in maintenance. A share is rounded down.
                  x-kubernetes-preserve-unknown-fields: true
                maxNodeMaintenanceTimeSeconds:
                  description: How long a Node stays Ready. Default 3600.
                  type: integer
                  minimum: 0
                logLevel:
                  description: "Unused: see --log-level."
                  type: string
                  enum:
                    - debug
                    - info
                    - error
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    budgets:
                      description: A grant must meet all that select its host.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            minLength: 1
                          selector:
                            description: "Its hosts, as in pool=gpu. Default: all."
                            type: string
                          perLabel:
                            description: The limits hold for each value of this label.
                            type: string
                            minLength: 1
                          oneAtATime:
                            description: Only one value of perLabel is worked on at once.
                            type: boolean
                          maxParallelOperations:
                            description: Hosts in maintenance at once. A share is rounded up, and 0 is no limit.
                            x-kubernetes-preserve-unknown-fields: true
                          maxUnavailable:
                            description: Hosts that are down, closed or in maintenance. A share is rounded down.
                            x-kubernetes-preserve-unknown-fields: true
                          windows:
                            description: Requests are granted only within one.
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - start
                                - end
                                - timeZone
                              properties:
                                days:
                                  description: "On which it opens. Default: all."
                                  type: array
                                  items:
                                    type: string
                                    enum:
                                      - Mon
                                      - Tue
                                      - Wed
                                      - Thu
                                      - Fri
                                      - Sat
                                      - Sun
                                start:
                                  type: string
                                end:
                                  description: On the next day, unless it is later than start.
                                  type: string
                                timeZone:
                                  type: string
                    windows:
                      description: Requests are granted only within one.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - start
                          - end
                          - timeZone
                        properties:
                          days:
                            description: "On which it opens. Default: all."
                            type: array
                            items:
                              type: string
                              enum:
                                - Mon
                                - Tue
                                - Wed
                                - Thu
                                - Fri
                                - Sat
                                - Sun
                          start:
                            type: string
                          end:
                            description: On the next day, unless it is later than start.
                            type: string
                          timeZone:
                            type: string
                    maxWaitSeconds:
                      description: Requests that are older go first. Default 3600.
                      type: integer
                      minimum: 0
                    drainDeadlineSeconds:
                      description: Then a drain fails. Default 14400; 0 is never.
                      type: integer
                      minimum: 0
                    maxFailedDrains:
                      description: So many halt the queue. Default 3.
                      type: integer
                      minimum: 1
                    maxHypervisorMaintenanceTimeSeconds:
                      description: "How long a Hypervisor stays Ready. Default: for ever."
                      type: integer
                      minimum: 0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: datasources.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: Datasource
    listKind: DatasourceList
    plural: datasources
    singular: datasource
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Domain
          type: string
          jsonPath: .spec.schedulingDomain
        - name: Synced
          type: string
          jsonPath: .status.lastSynced
        - name: Objects
          type: string
          jsonPath: .status.numberOfObjects
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Datasource, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - type
              properties:
                schedulingDomain:
                  type: string
                type:
                  description: openstack or prometheus.
                  type: string
                databaseSecretRef:
                  description: "Unused: rows are kept in memory."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                ssoSecretRef:
                  description: "A client certificate: cert and key."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                openstack:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - type
                  properties:
                    type:
                      description: One of nova, placement, identity, limes, cinder, manila.
                      type: string
                    secretRef:
                      description: Without one, the login of --cloud is used.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                    syncInterval:
                      description: Such as 600s or 1h30m.
                      type: string
                    nova:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - type
                      properties:
                        type:
                          description: One of servers, deletedServers, hypervisors, flavors, migrations, aggregates, serverGroups.
                          type: string
                        deletedServersChangesSinceMinutes:
                          type: integer
                    placement:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - type
                      properties:
                        type:
                          description: One of resourceProviders, resourceProviderTraits, resourceProviderInventoryUsages.
                          type: string
                    identity:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - type
                      properties:
                        type:
                          description: One of domains, projects.
                          type: string
                    limes:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - type
                      properties:
                        type:
                          description: One of projectCommitments.
                          type: string
                    cinder:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - type
                      properties:
                        type:
                          description: One of storagePools.
                          type: string
                    manila:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - type
                      properties:
                        type:
                          description: One of storagePools.
                          type: string
                prometheus:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - query
                  properties:
                    query:
                      type: string
                    alias:
                      description: "What extractors call it: by default, the object's name."
                      type: string
                    type:
                      description: Only vrops_vm_metric has an effect.
                      type: string
                    secretRef:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                    timeRange:
                      description: Such as 600s or 1h30m.
                      type: string
                    interval:
                      description: Such as 600s or 1h30m.
                      type: string
                    resolution:
                      description: Such as 600s or 1h30m.
                      type: string
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    maxAge:
                      description: Older data is stale, such as 15m.
                      type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                lastSynced:
                  type: string
                  format: date-time
                nextSyncTime:
                  type: string
                  format: date-time
                numberOfObjects:
                  type: integer
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: knowledges.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: Knowledge
    listKind: KnowledgeList
    plural: knowledges
    singular: knowledge
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Domain
          type: string
          jsonPath: .spec.schedulingDomain
        - name: Extracted
          type: string
          jsonPath: .status.lastExtracted
        - name: Features
          type: string
          jsonPath: .status.rawLength
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Knowledge, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                schedulingDomain:
                  type: string
                description:
                  type: string
                extractor:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    config:
                      x-kubernetes-preserve-unknown-fields: true
                recency:
                  description: "How often an extractor that reads the clock runs: 60s by default."
                  type: string
                dependencies:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    datasources:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                    knowledges:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                raw:
                  description: "{features: [...]}, or as many as fit into 256 KiB."
                  x-kubernetes-preserve-unknown-fields: true
                rawLength:
                  description: The number of features, also when raw is cut short.
                  type: integer
                lastExtracted:
                  x-kubernetes-preserve-unknown-fields: true
                lastContentChange:
                  x-kubernetes-preserve-unknown-fields: true
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    dataAsOf:
                      description: Of the input that goes stale first.
                      type: string
                      format: date-time
                    staleAt:
                      description: From then on, steps do without it.
                      type: string
                      format: date-time
                    metric:
                      type: string
                    digest:
                      description: Of all the features.
                      type: string
                    generation:
                      description: Of the spec that the features were made for.
                      type: integer
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kpis.cortex.cloud
spec:
  group: cortex.cloud
  scope: Cluster
  names:
    kind: KPI
    listKind: KPIList
    plural: kpis
    singular: kpi
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Domain
          type: string
          jsonPath: .spec.schedulingDomain
        - name: Impl
          type: string
          jsonPath: .spec.impl
        - name: Dependencies
          type: string
          jsonPath: .status.dependenciesReadyFrac
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A KPI, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - impl
              properties:
                schedulingDomain:
                  type: string
                description:
                  type: string
                impl:
                  description: Which metrics to export, such as vm_faults_kpi.
                  type: string
                opts:
                  description: The options of that impl.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {}
                dependencies:
                  description: Its metrics are there while all are ready.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    datasources:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                    knowledges:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                readyDependencies:
                  type: integer
                totalDependencies:
                  type: integer
                dependenciesReadyFrac:
                  type: string
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        minLength: 1
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shadowexemptions.scheduling.berth
spec:
  group: scheduling.berth
  scope: Cluster
  names:
    kind: ShadowExemption
    listKind: ShadowExemptionList
    plural: shadowexemptions
    singular: shadowexemption
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Projects
          type: string
          jsonPath: .spec.projects
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A ShadowExemption, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - projects
              properties:
                projects:
                  description: The ids of projects, or "*" for all of them.
                  type: array
                  items:
                    type: string
                    minLength: 1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualnodes.offloading.liqo.io
spec:
  group: offloading.liqo.io
  scope: Namespaced
  names:
    kind: VirtualNode
    listKind: VirtualNodeList
    plural: virtualnodes
    singular: virtualnode
    shortNames:
      - vn
      - vnode
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .spec.clusterID
        - name: Kubelet
          type: string
          jsonPath: .status.conditions[?(@.type=="VirtualKubelet")].status
        - name: Node
          type: string
          jsonPath: .status.conditions[?(@.type=="Node")].status
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Node")].message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.clusterID
      schema:
        openAPIV3Schema:
          description: A VirtualNode, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - clusterID
                - kubeconfigSecretRef
              properties:
                clusterID:
                  description: A name for the remote cluster.
                  type: string
                  maxLength: 63
                kubeconfigSecretRef:
                  description: A Secret in this namespace, whose key `kubeconfig` reaches the remote cluster.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - name
                  properties:
                    name:
                      type: string
                      minLength: 1
                createNode:
                  description: Default true. False drains and removes the Node.
                  type: boolean
                disableNetworkCheck:
                  type: boolean
                resourceQuota:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    hard:
                      description: "The Node's capacity: cpu, memory, pods and more."
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                labels:
                  description: Put on the Node.
                  type: object
                  additionalProperties:
                    type: string
                annotations:
                  description: Put on the Node.
                  type: object
                  additionalProperties:
                    type: string
                taints:
                  description: Put on the Node.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - key
                      - effect
                    properties:
                      key:
                        type: string
                        minLength: 1
                      value:
                        type: string
                      effect:
                        type: string
                        enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                images:
                  description: Put in the Node's status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      names:
                        type: array
                        items:
                          type: string
                      sizeBytes:
                        type: integer
                        minimum: 0
                offloadingPatch:
                  description: What every remote pod is given.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    nodeSelector:
                      type: object
                      additionalProperties:
                        type: string
                    tolerations:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          key:
                            type: string
                          operator:
                            type: string
                          value:
                            type: string
                          effect:
                            type: string
                          tolerationSeconds:
                            type: integer
                    affinity:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        nodeAffinity:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            requiredDuringSchedulingIgnoredDuringExecution:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - nodeSelectorTerms
                              properties:
                                nodeSelectorTerms:
                                  type: array
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties:
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                      matchFields:
                                        type: array
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                            preferredDuringSchedulingIgnoredDuringExecution:
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                required:
                                  - weight
                                  - preference
                                properties:
                                  weight:
                                    type: integer
                                  preference:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties:
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                      matchFields:
                                        type: array
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                    runtimeClassName:
                      type: string
                    labelsNotReflected:
                      description: Keys of labels that stay in this cluster.
                      type: array
                      items:
                        type: string
                    annotationsNotReflected:
                      description: Keys of annotations that stay in this cluster.
                      type: array
                      items:
                        type: string
                template:
                  description: A Deployment. Its image, resources, arguments, labels and annotations count.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {}
                vkOptionsTemplateRef:
                  description: A VkOptionsTemplate.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                storageClasses:
                  description: Liqo's. It is kept, and has no effect.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties: {}
                ingressClasses:
                  description: Liqo's. It is kept, and has no effect.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties: {}
                loadBalancerClasses:
                  description: Liqo's. It is kept, and has no effect.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties: {}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        enum:
                          - VirtualKubelet
                          - Node
                      status:
                        type: string
                        enum:
                          - None
                          - Creating
                          - Running
                          - Draining
                          - Deleting
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                berth:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    room:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - state
                      properties:
                        state:
                          type: string
                          enum:
                            - known
                            - pending
                            - unknown
                        why:
                          description: Unless it is known.
                          type: string
                        free:
                          description: On the remote's nodes, within what is left of the quota.
                          type: object
                          additionalProperties:
                            type: string
                        largestGaps:
                          description: The free room of its emptiest nodes.
                          type: array
                          items:
                            type: object
                            additionalProperties:
                              type: string
          x-kubernetes-validations:
            - rule: self.spec.clusterID == oldSelf.spec.clusterID
              message: spec.clusterID cannot change
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vkoptionstemplates.offloading.liqo.io
spec:
  group: offloading.liqo.io
  scope: Namespaced
  names:
    kind: VkOptionsTemplate
    listKind: VkOptionsTemplateList
    plural: vkoptionstemplates
    singular: vkoptionstemplate
    shortNames:
      - vkot
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Image
          type: string
          jsonPath: .spec.containerImage
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A VkOptionsTemplate, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                createNode:
                  description: For a VirtualNode that does not say.
                  type: boolean
                disableNetworkCheck:
                  description: For a VirtualNode that does not say.
                  type: boolean
                containerImage:
                  description: "An image of Berth. Default: the server's own."
                  type: string
                pullPolicy:
                  type: string
                  enum:
                    - Always
                    - IfNotPresent
                    - Never
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                    properties:
                      name:
                        type: string
                replicas:
                  description: Default 1. They elect one leader.
                  type: integer
                  minimum: 0
                resources:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {}
                tolerations:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties: {}
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                extraArgs:
                  type: array
                  items:
                    type: string
                extraLabels:
                  description: Put on the Deployment and its pods.
                  type: object
                  additionalProperties:
                    type: string
                extraAnnotations:
                  description: Put on the Deployment and its pods.
                  type: object
                  additionalProperties:
                    type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespaceoffloadings.offloading.liqo.io
spec:
  group: offloading.liqo.io
  scope: Namespaced
  names:
    kind: NamespaceOffloading
    listKind: NamespaceOffloadingList
    plural: namespaceoffloadings
    singular: namespaceoffloading
    shortNames:
      - nso
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Pods
          type: string
          jsonPath: .spec.podOffloadingStrategy
        - name: Remote
          type: string
          jsonPath: .status.remoteNamespaceName
        - name: Phase
          type: string
          jsonPath: .status.offloadingPhase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A NamespaceOffloading, with the fields that Berth reads.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required:
            - apiVersion
            - kind
            - metadata
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                namespaceMappingStrategy:
                  description: "How the remote namespace is named. Default: NAMESPACE-CLUSTER, after this cluster."
                  type: string
                  enum:
                    - DefaultName
                    - EnforceSameName
                    - SelectedName
                remoteNamespaceName:
                  description: For SelectedName.
                  type: string
                podOffloadingStrategy:
                  description: Where new pods may run. Default LocalAndRemote.
                  type: string
                  enum:
                    - LocalAndRemote
                    - Remote
                    - Local
                clusterSelector:
                  description: Which virtual nodes, by their labels. Without terms, all.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    nodeSelectorTerms:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
                          matchFields:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                remoteNamespaceName:
                  type: string
                offloadingPhase:
                  type: string
                remoteNamespacesConditions:
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required:
                        - type
                        - status
                      properties:
                        type:
                          type: string
                          minLength: 1
                        status:
                          type: string
                          enum:
                            - "True"
                            - "False"
                            - Unknown
                        reason:
                          type: string
                        message:
                          type: string
                        lastTransitionTime:
                          type: string
                          format: date-time
                        observedGeneration:
                          type: integer
                observedGeneration:
                  type: integer
