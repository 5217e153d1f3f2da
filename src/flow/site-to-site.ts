import type { RemoteGroupNode } from './graph';

/** Where every engine serves site-to-site. */
export const SITE_TO_SITE_PORTS = { http: 8080, https: 8443, raw: 10000 } as const;

export interface SiteAddress {
  readonly secure: boolean;
  readonly host: string;
  readonly port: number;
  /** Such as `http://nifi:8080/nifi-api`. */
  readonly apiUrl: string;
}

/** The sites that a remote group names, leaving out what is no HTTP URL. */
export function siteAddresses({ url }: Pick<RemoteGroupNode, 'url'>): SiteAddress[] {
  return url
    .split(',')
    .filter((each) => /^\s*https?:/i.test(each) && URL.canParse(each))
    .map((each) => {
      const { protocol, hostname, port, origin, pathname } = new URL(each);
      const secure = protocol === 'https:';
      const apiUrl = `${origin}${pathname.replace(/(\/nifi(-api)?)?\/?$/, '')}/nifi-api`;
      return { secure, host: hostname, port: Number(port) || (secure ? 443 : 80), apiUrl };
    });
}
