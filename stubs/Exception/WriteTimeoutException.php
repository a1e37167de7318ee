<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** Too few replicas acknowledged a write in time. It may still have been applied. */
class WriteTimeoutException extends ExecutionException {}
