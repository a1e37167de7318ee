<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** Too few replicas answered a read in time. */
class ReadTimeoutException extends ExecutionException {}
