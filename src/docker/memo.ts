/** Shares one attempt per key between callers. After a failure the next caller tries again. */
export class Memo<T> {
  private readonly attempts = new Map<string, Promise<T>>();

  get(key: string, obtain: () => Promise<T>): Promise<T> {
    const known = this.attempts.get(key);
    if (known) return known;
    const attempt = obtain();
    this.attempts.set(key, attempt);
    attempt.catch(() => this.attempts.delete(key));
    return attempt;
  }
}
