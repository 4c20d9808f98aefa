# A state is: the installed version, the range, the channels, and the preflight's enforcement. The last one is the goal.
- name: only the preflight objects
  releases:
    - &free {versions: [{name: v1beta1, storage: true, fields: {size: {type: integer}, valve: {type: string}}}, &prefers {name: v1, fields: {size: {type: integer}}}]}
    - {versions: [{name: v1beta1, storage: true, fields: {size: {type: integer, maximum: 10}, valve: {type: string}}}, *prefers]}
  states: ['1.0.0,,,', '1.0.0,2.0.0,,None', '1.0.0,,,Strict', '2.0.0,2.0.0,,None', '2.0.0,,,Strict']
  kinds: [PreflightOff, Await, PreflightOn]

- name: pinning goes around a step
  releases:
    - *free
    - {<<: *free, deployment: manager}
    - {<<: *free, skipRange: <3.0.0, modes: [OwnNamespace]}
    - {<<: *free, skips: [1]}
  states: ['1.0.0,,,', '1.0.0,2.0.0,,', '2.0.0,2.0.0,,', '2.0.0,4.0.0,,', '4.0.0,4.0.0,,', '4.0.0,,,']
  kinds: [Pin, Await]

- name: a later step is rejected
  releases: [*free, *free, {<<: *free, modes: [OwnNamespace]}]
  states: ['2.0.0,,,', '2.0.0,1.0.0 || 2.0.0,,']
  kinds: [Pin]

- name: the channel is gone
  releases: [*free, *free]
  wish: {channels: [gone]}
  states: ['1.0.0,,gone,', '1.0.0,1.0.0,stable,']
  kinds: [PinInChannel]

- name: a selector
  releases: [*free, {<<: *free, selector: {app: widgets, tier: control}}]
  refuses: true
  states: ['1.0.0,,,', '2.0.0,,,']
  kinds: [RecreateInExtension]
