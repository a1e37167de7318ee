<?php

declare(strict_types=1);

namespace Cassandra\RetryPolicy;

/** Retries only where that is safe and likely to help, and never lowers the consistency level. */
final class DefaultPolicy implements \Cassandra\RetryPolicy {}
