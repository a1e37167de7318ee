<?php

declare(strict_types=1);

namespace Cassandra\RetryPolicy;

/** Resends nothing that a server may have acted on. */
final class Fallthrough implements \Cassandra\RetryPolicy {}
