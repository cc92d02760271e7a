project('consumer', 'c')
executable('host', '../host.c', dependencies: [dependency('evecs-lua'), dependency('evecs-remote')])
