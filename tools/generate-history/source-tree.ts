import { execFileSync } from 'node:child_process';
import { groupBy } from '../../src/common/collections';
import { argumentsOf, itemsAt, parseJava, type JavaFile } from './java-file';

export interface Descriptor {
  readonly name: string;
  /** Null if it has one that only a compiler could work out. */
  readonly default: string | null | undefined;
  readonly sensitive: boolean;
}

type Variable = { readonly file: JavaFile; readonly type: string; readonly value: string };

const WANTED =
  /^nifi-(?:extension-bundles|commons)\/.*\/src\/main\/(?:java\/(.*)\.java|resources\/META-INF\/services\/.*\.(?:Processor|ControllerService))$/;

/** Most files are the same in several releases. */
const parsed = new Map<string, JavaFile>();

/** NiFi's Java source at one tag. It is only read: nothing is checked out, compiled or run. */
export class SourceTree {
  /** The full names of the processors and controller services. */
  readonly types: string[] = [];
  readonly #classes: Map<string, { readonly name: string; readonly parse: () => JavaFile }[]>;

  constructor(repository: string, tag: string) {
    const git = (args: string[], input?: string): Buffer =>
      execFileSync('git', ['-C', repository, ...args], { input, maxBuffer: 2 ** 30 });
    const entries = String(git(['ls-tree', '-r', tag]))
      .split('\n')
      .flatMap((line) => {
        const [, , blob = '', path = ''] = line.split(/\s/);
        const match = WANTED.exec(path);
        return match ? { blob, name: match[1]?.replaceAll('/', '.') } : [];
      });
    const contents = git(['cat-file', '--batch=%(objectsize)'], entries.map(({ blob }) => `${blob}\n`).join(''));
    let at = 0;
    const classes = entries.flatMap(({ blob, name }) => {
      const start = contents.indexOf('\n', at) + 1;
      const content = contents.subarray(start, start + Number(contents.toString('utf8', at, start)));
      at = start + content.length + 1;
      const parse = (): JavaFile => parsed.get(blob) ?? parsed.set(blob, parseJava(String(content))).get(blob)!;
      if (name !== undefined) return { name, parse };
      this.types.push(...(String(content).match(/^org\.apache\.nifi\.[\w.]+/gm) ?? []));
      return [];
    });
    this.#classes = groupBy(classes, ({ name }) => name);
  }

  /** The class that a name means in a file, or that has this full name. */
  classOf(name: string, from?: JavaFile): JavaFile | undefined {
    const imported = from?.imports.find((each) => each.endsWith(`.${name}`));
    return (this.#classes.get(imported ?? `${from?.package}.${name}`) ?? this.#classes.get(name))?.[0]!.parse();
  }

  /** A class, and then all that it extends or implements. */
  hierarchyOf(file: JavaFile | undefined): JavaFile[] {
    if (!file) return [];
    const parents = file.supertypes.map((name) => this.classOf(name, file)).filter((parent) => parent !== file);
    return [file, ...parents.flatMap((parent) => this.hierarchyOf(parent))];
  }

  /** The classes in which a reference such as `NAME` or `Other.NAME` may find its member. */
  ownersOf(reference: string, from: JavaFile): JavaFile[] {
    const parts = reference.split('.');
    const member = parts.pop()!;
    if (parts.length > 0) return this.hierarchyOf(this.classOf(parts.join('.'), from) ?? this.classOf(parts[0]!, from));
    const imported = from.imports.filter((name) => name.endsWith(`.${member}`) || name.endsWith('.*'));
    return [from, ...imported.map((name) => this.classOf(name.replace(/\.[^.]+$/, '')))].flatMap((file) =>
      this.hierarchyOf(file),
    );
  }

  #variable(reference: string, from: JavaFile): Variable | undefined {
    if (!/^[\w.]+$/.test(reference)) return undefined;
    const member = reference.split('.').at(-1)!;
    const file = this.ownersOf(reference, from).find(({ variables }) => variables.has(member));
    const variable = file?.variables.get(member);
    return file && variable && !(file === from && variable.value === reference) ? { file, ...variable } : undefined;
  }

  /** The text of a constant expression. A descriptor stands for its name. */
  textOf(expression: string | undefined, from: JavaFile): string | undefined {
    if (expression === undefined) return undefined;
    const terms = itemsAt(expression, 0, '+');
    if (terms.length > 1) {
      const texts = terms.map((term) => this.textOf(term, from));
      return texts.includes(undefined) ? undefined : texts.join('');
    }
    const term = terms[0]!.replace(/\.(getName|getValue|toString)\(\)$/, '');
    if (/^§\d+$/.test(term)) return from.strings[Number(term.slice(1))];
    const [, plain] = /^(?:Boolean\.)?(true|false|\d+)$/i.exec(term) ?? [];
    if (plain !== undefined) return plain.toLowerCase();
    const [, converted] = /^\w+\.(?:valueOf|toString)\((.+)\)$/.exec(term) ?? [];
    if (converted !== undefined) return this.textOf(converted, from);
    const variable = this.#variable(term, from);
    if (!variable) return this.#enumText(term, from);
    if (variable.type === 'PropertyDescriptor') return this.descriptorOf(term, from)?.name;
    return this.textOf(argumentsOf(variable.value, 'AllowableValue')[0] ?? variable.value, variable.file);
  }

  /** The value of an enum's constant, where that is plainly its name. */
  #enumText(term: string, from: JavaFile): string | undefined {
    const [, owner = '', constant, name] = /^(\w+)\.([A-Z][A-Z\d_]*)(\.name\(\))?$/.exec(term) ?? [];
    const code = this.classOf(owner, from)?.code ?? '';
    return name !== undefined || /getValue\(\)\s*\{\s*return (this\.)?name\(\);/.test(code) ? constant : undefined;
  }

  /** The texts in a constant list. */
  textsOf(expression: string, from: JavaFile): (string | undefined)[] {
    const { value, file } = this.#variable(expression, from) ?? { value: expression, file: from };
    return argumentsOf(value, '(?:of|asList)').map((item) => this.textOf(item, file));
  }

  descriptorOf(reference: string | undefined, from: JavaFile): Descriptor | undefined {
    const variable = this.#variable(reference ?? '', from);
    if (variable?.type !== 'PropertyDescriptor') return undefined;
    return this.#descriptorIn(variable.value, variable.file);
  }

  /** `passed` has the texts of the parameters of the method that holds the code. */
  #descriptorIn(code: string, file: JavaFile, passed = new Map<string, string | undefined>()): Descriptor | undefined {
    const [, callee = ''] = /^\s*(?:return\s+)?([\w.]+)\(/.exec(code) ?? [];
    const values = itemsAt(code, code.indexOf('(') + 1);
    for (const owner of this.ownersOf(callee, file)) {
      const method = owner.methods.find(
        ({ name, parameters }) =>
          name === callee.split('.').at(-1) && parameters.filter(Boolean).length === values.filter(Boolean).length,
      );
      const texts = method?.parameters.map((name, index) => [name, this.textOf(values[index], file)] as const);
      if (method) return this.#descriptorIn(method.body, owner, new Map(texts));
    }
    const first = (method: string): string | undefined => argumentsOf(code, method).find(Boolean);
    const base = this.descriptorOf(first('fromPropertyDescriptor') ?? code, file);
    const name = passed.get(first('name') ?? '') ?? this.textOf(first('name'), file) ?? base?.name;
    const given = first('defaultValue');
    if (name === undefined) return undefined;
    return {
      name,
      default: given === undefined ? base?.default : (this.textOf(given, file) ?? null),
      sensitive: first('sensitive') === 'true' || base?.sensitive === true,
    };
  }
}
