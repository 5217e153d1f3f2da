import { decodeRelationships, MOCK } from '../../catalog/mock';
import { encodeFields, readFields } from '../../common/fields';
import { builtIn } from './built-in';

const REQUIRED = { required: true } as const;

export const Mock = builtIn({
  name: MOCK.type,
  properties: { Host: REQUIRED, Port: REQUIRED, Key: REQUIRED, Relationships: REQUIRED },
  dynamicRelationships: (context) => decodeRelationships(context.property('Relationships').value),
  async onTrigger(context, session) {
    const input = session.get();
    if (!input) return;
    const { attributes } = input;
    const request = [
      context.property('Key').value,
      await session.readBytes(input),
      ...Object.entries(attributes).flat(),
    ];
    const socket = await context.host.connect(context.property('Host').value, Number(context.property('Port').value));
    const hangUp = (): void => void socket.destroy();
    context.signal.addEventListener('abort', hangUp);
    socket.write(encodeFields(request));
    const answer = await readFields(socket).finally(() => {
      context.signal.removeEventListener('abort', hangUp);
      hangUp();
    });

    let at = 0;
    const text = (): string | undefined => answer[at++]?.toString();
    const count = Number(text());
    if (count === 0) return session.rollback({ penalize: true });
    const transitUri = text();
    const outputs = [input, ...Array.from({ length: count - 1 }, () => session.clone(input))];
    if (transitUri !== undefined) session.provenance.send(input, transitUri);
    for (const flowFile of outputs) {
      const to = text()!;
      if (text() === '1') session.penalize(flowFile);
      const content = answer[at++];
      if (content) await session.write(flowFile, content);
      for (let left = Number(text()); left > 0; left--) {
        const [name, value] = [text()!, text()];
        if (value === undefined) session.removeAttributes(flowFile, [name]);
        else session.putAttribute(flowFile, name, value);
      }
      session.transfer(flowFile, to);
    }
  },
});
