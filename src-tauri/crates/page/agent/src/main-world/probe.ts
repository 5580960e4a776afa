export function install(_channel: string): void {}
