import { escapeExpressions } from './expression';
import { invokeHttp, listenHttp, sslContext } from './http';
import { replaceText } from './replace-text';
import { dataSize, duration, oneOf, pattern, type Convert, type Translator } from './translator';

export interface Translation {
  /** The agent's name for the type, where it is not NiFi's. */
  readonly type?: string;
  /** The agent's names for the relationships, where they are not NiFi's. */
  readonly relationships?: Readonly<Record<string, string>>;
  /** Sets every property whose default differs too. */
  readonly translate: (t: Translator) => void;
}

const logLevel: Convert = (level) => ({ FATAL: 'CRITICAL', NONE: 'OFF' })[level] ?? level;

/** Octal, or else NiFi's `rw-r--r--`. */
const permissions: Convert = (text) =>
  /^[rwx-]{9}$/.test(text) ? parseInt(text.replace(/\w/g, '1').replaceAll('-', '0'), 2).toString(8) : text;

function fileSelection(t: Translator): void {
  t.keep('Input Directory', 'Recurse Subdirectories', 'Ignore Hidden Files');
  t.convert(pattern, 'File Filter');
  t.convert(duration, 'Minimum File Age', 'Maximum File Age');
  t.convert(dataSize, 'Minimum File Size', 'Maximum File Size');
}

/** By the simple name of NiFi's type. */
export const TRANSLATIONS: ReadonlyMap<string, Translation> = new Map<string, Translation>(
  Object.entries<Translation>({
    AttributesToJSON: {
      translate(t) {
        t.keep('Attributes List', 'Destination', 'Include Core Attributes', 'Null Value');
        t.move('attributes-to-json-regex', 'Attributes Regular Expression', pattern);
        if (t.value('Destination') !== 'flowfile-content') return;
        t.after = { type: 'UpdateAttribute', properties: { 'mime.type': 'application/json' } };
      },
    },
    CryptographicHashContent: {
      type: 'HashContent',
      translate(t) {
        const attribute = `content_${t.value('hash_algorithm')}`;
        t.move('hash_algorithm', 'Hash Algorithm', oneOf({ MD5: 'MD5', 'SHA-1': 'SHA1', 'SHA-256': 'SHA256' }));
        t.move('fail_when_empty', 'Fail on empty');
        t.properties['Hash Attribute'] = attribute;
        t.after = { type: 'UpdateAttribute', properties: { [attribute]: `\${'${attribute}':toLower()}` } };
      },
    },
    EvaluateJsonPath: {
      translate(t) {
        t.keep('Destination', 'Return Type', 'Path Not Found Behavior', 'Null Value Representation');
        for (const name of t.dynamicNames) t.properties[name] = t.value(name) ?? '';
      },
    },
    FetchFile: {
      translate(t) {
        t.keep('File to Fetch', 'Completion Strategy', 'Move Destination Directory', 'Move Conflict Strategy');
        t.convert(logLevel, 'Log level when file not found', 'Log level when permission denied');
      },
    },
    GenerateFlowFile: {
      translate(t) {
        t.keep('Batch Size', 'Data Format', 'Unique FlowFiles');
        t.convert(dataSize, 'File Size');
        t.move('generate-ff-custom-text', 'Custom Text');
        const type = t.value('mime-type');
        const attributes = t.dynamicNames.map((name) => [name, t.expression(name)] as const);
        if (type !== undefined) attributes.push(['mime.type', escapeExpressions(type)]);
        if (attributes.length > 0) t.after = { type: 'UpdateAttribute', properties: Object.fromEntries(attributes) };
      },
    },
    GetFile: {
      translate(t) {
        fileSelection(t);
        t.keep('Batch Size', 'Keep Source File');
        t.convert(duration, 'Polling Interval');
      },
    },
    InvokeHTTP: {
      relationships: {
        Original: 'success',
        Response: 'response',
        Retry: 'retry',
        'No Retry': 'no retry',
        Failure: 'failure',
      },
      translate: invokeHttp,
    },
    ListenHTTP: { translate: listenHttp },
    ListFile: { translate: fileSelection },
    LogAttribute: {
      translate(t) {
        t.keep('Log Level', 'Log Payload', 'Attributes to Log', 'Attributes to Ignore');
        t.move('Log prefix', 'Log Prefix', (prefix) => prefix || undefined);
      },
    },
    PEMEncodedSSLContextProvider: { type: 'SSLContextService', translate: sslContext },
    PutFile: {
      translate(t) {
        t.keep('Directory', 'Conflict Resolution Strategy', 'Create Missing Directories', 'Maximum File Count');
        t.convert(permissions, 'Permissions');
      },
    },
    ReplaceText: { translate: replaceText },
    RetryFlowFile: {
      translate(t) {
        t.keep('Fail on Non-numerical Overwrite', ...t.dynamicNames);
        t.move('retry-attribute', 'Retry Attribute', (constant) => constant);
        t.move('maximum-retries', 'Maximum Retries');
        t.move('penalize-retries', 'Penalize Retries');
        t.move(
          'reuse-mode',
          'Reuse Mode',
          oneOf({ fail: 'Fail on Reuse', warn: 'Warn on Reuse', reset: 'Reset Reuse' }),
        );
      },
    },
    RouteOnAttribute: {
      translate(t) {
        const strategy = t.value('Routing Strategy')!;
        if (!strategy.includes("'match'")) return t.keep(...t.dynamicNames);
        const [start, join] = strategy.includes('all') ? ['true', 'and'] : ['false', 'or'];
        const conditions = t.dynamicNames.map((name) => `:${join}(${t.expression(name)})`);
        t.properties['matched'] = `\${literal(${start})${conditions.join('')}}`;
      },
    },
    RouteText: {
      translate(t) {
        t.keep('Ignore Leading/Trailing Whitespace', 'Ignore Case');
        t.convert(
          (text) =>
            text.includes(' all ') ? 'Route On All' : text.includes(' any ') ? 'Route On Any' : 'Dynamic Routing',
          'Routing Strategy',
        );
        t.convert((text) => text.replace('Regular Expression', 'Regex'), 'Matching Strategy');
        if (t.value('Matching Strategy')?.endsWith('Regular Expression')) t.convert(pattern, ...t.dynamicNames);
        else t.keep(...t.dynamicNames);
      },
    },
    SegmentContent: { translate: (t) => t.convert(dataSize, 'Segment Size') },
    SplitContent: {
      translate: (t) => t.keep('Byte Sequence Format', 'Byte Sequence', 'Keep Byte Sequence', 'Byte Sequence Location'),
    },
    SplitJson: { translate: (t) => t.keep('JsonPath Expression', 'Null Value Representation') },
    SplitText: {
      translate(t) {
        t.keep('Line Split Count', 'Header Line Count', 'Header Line Marker Characters', 'Remove Trailing Newlines');
        t.convert(dataSize, 'Maximum Fragment Size');
      },
    },
    TailFile: {
      translate(t) {
        t.keep('File to Tail', 'Initial Start Position');
        t.ignore('File Location', 'pre-allocated-buffer-size');
        // Without a pattern NiFi looks for no rotated file, and no name holds a slash.
        t.properties['Rolling Filename Pattern'] = t.value('Rolling Filename Pattern') ?? '/';
      },
    },
    UpdateAttribute: {
      translate(t) {
        t.keep(...t.dynamicNames);
        t.ignore('canonical-value-lookup-cache-size');
      },
    },
  }),
);
