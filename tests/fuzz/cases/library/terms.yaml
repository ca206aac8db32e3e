urn: urn:example:risk:library:terms
locale: en
name: Example terms
version: 3
copyright: Example Ltd
objects:
  framework:
    urn: urn:example:risk:framework:terms
    name: Worker terms
    requirement_nodes:
    - urn: urn:example:risk:req_node:terms:a
      assessable: false
      ref_id: A
      name: Isolation
    - urn: urn:example:risk:req_node:terms:a.1
      assessable: true
      parent_urn: urn:example:risk:req_node:terms:a
      ref_id: A.1
      name: Sans privilège
      description: "No workload\n  runs as root."
    - urn: urn:example:risk:req_node:terms:node4
      assessable: true
      description: Egress is limited.
    - urn: urn:example:risk:req_node:terms:1.10
      assessable: true
      parent_urn: urn:example:risk:req_node:terms:a
      ref_id: 1.10
    - urn: urn:example:risk:req_node:terms:b:first
      assessable: true
      ref_id: B
      questions:
        urn:example:risk:req_node:terms:b:first:question:1:
          text: Are logs kept?
    - urn: urn:example:risk:req_node:terms:b:second
      assessable: true
      ref_id: B
