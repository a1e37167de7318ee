<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** A TRUNCATE failed. */
class TruncateException extends ExecutionException {}
