<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** A valid request could not be carried out. */
class ExecutionException extends RuntimeException {}
