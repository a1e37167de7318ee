<?php

declare(strict_types=1);

namespace Cassandra;

/** TLS settings with their files loaded, for `Cluster\Builder::withSSL()`. `Cassandra::ssl()` builds them. */
final class SSLOptions {}
