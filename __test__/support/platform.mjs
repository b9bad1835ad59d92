import { inject } from 'vitest'

export const IS_LINUX = process.platform === 'linux'

/** From Python 3.13, tracebacks quote `-c` source, so `python3 -c` must start cold. */
export const INLINE_PYTHON_START_MODE = inject('setup').pythonMinorVersion >= 13 ? 'cold' : 'warm'
