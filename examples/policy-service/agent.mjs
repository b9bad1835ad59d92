// An agent with no policy logic: it only loads hooks.toml. Usage: node agent.mjs <agent name> <command>...
import { HookRunner } from 'hook-runner'

const [agentName, ...commands] = process.argv.slice(2)
const runner = HookRunner.fromFile(new URL('hooks.toml', import.meta.url), { sessionId: agentName })

for (const command of commands) {
  const { allow, reason } = await runner.runPreToolUseAsync('bash', { command })
  console.log(`${agentName}: ${command}: ${allow ? 'allowed' : reason}`)
}
