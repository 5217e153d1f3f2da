import { ControllerService, createAuthority } from 'nifi-testkit';

/** Both engines get the same certificates. */
const authority = createAuthority();

export const SERVER = authority.issue(['stub', 'engine']);
export const CLIENT = authority.issue(['client']);
export const STRANGER = createAuthority().issue(['stub']);

export function sslService({ ca, cert, key }: Partial<typeof SERVER>) {
  return ControllerService('PEMEncodedSSLContextProvider', {
    'Private Key Source': key ? 'PROPERTIES' : 'UNDEFINED',
    'Private Key': key,
    'Certificate Chain': cert,
    'Certificate Authorities Source': ca ? 'PROPERTIES' : 'SYSTEM',
    'Certificate Authorities': ca,
  });
}
