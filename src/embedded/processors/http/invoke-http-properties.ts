import type { ProcessContext } from '../../api/definition';
import { StandardValidators as is } from '../../api/standard-validators';
import { PemSslContext } from './pem-ssl-context';

export const INVOKE_HTTP_PROPERTIES = {
  'HTTP Method': { required: true, validators: [is.expression] },
  'HTTP URL': { required: true, validators: [is.url] },
  'HTTP/2 Disabled': {},
  'SSL Context Service': { service: PemSslContext },
  'Connection Timeout': { required: true, validators: [is.timePeriod] },
  'Socket Read Timeout': { required: true, validators: [is.timePeriod] },
  'Socket Write Timeout': { required: true, validators: [is.timePeriod] },
  'Socket Idle Timeout': { validators: [is.timePeriodBetween(1, Infinity)] },
  'Socket Idle Connections': { validators: [is.integer] },
  'Request Username': { validators: [is.matches(/^[ -9;-~\x80-\xff]+$/)] },
  'Request Password': { validators: [is.matches(/^[ -~\x80-\xff]+$/)] },
  'Request Failure Penalization Enabled': { required: true },
  'Request Body Enabled': { required: true },
  'Request Chunked Transfer-Encoding Enabled': { required: true },
  'Request Content-Encoding': { required: true },
  'Request Content-Type': { required: true, validators: [is.expression] },
  'Request Date Header Enabled': { required: true },
  'Request Header Attributes Pattern': { validators: [is.regularExpression] },
  'Request User-Agent': { validators: [is.nonEmpty] },
  'Response Body Attribute Name': { validators: [is.expression] },
  'Response Body Attribute Size': { required: true, validators: [is.positiveInteger] },
  'Response Body Ignored': { required: true },
  'Response Generation Required': { required: true },
  'Response FlowFile Naming Strategy': { required: true },
  'Response Header Request Attributes Enabled': { required: true },
  'Response Header Request Attributes Prefix': { validators: [is.nonEmpty] },
  'Response Redirects Enabled': { required: true },
} as const;

export type InvokeContext = ProcessContext<typeof INVOKE_HTTP_PROPERTIES>;
