/** The logs of web servers, proxies and load balancers. */

import type { Format } from '../format.js';
import { access, sslRequest } from './access.js';
import { alb, cloudFront, elb, nlb, s3, vpcFlow } from './aws.js';
import { envoy } from './envoy.js';
import { apacheError, nginxError } from './error-logs.js';
import { gin } from './gin.js';
import { haproxy } from './haproxy.js';
import { squid } from './squid.js';
import { uwsgi } from './uwsgi.js';

// biome-ignore format: a table
export const WEB_FORMATS: readonly Format[] = [
  access, sslRequest, nginxError, apacheError, haproxy, envoy, squid, gin, uwsgi, alb, elb, nlb, s3, vpcFlow,
  cloudFront,
];
