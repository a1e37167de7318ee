<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** Too few replicas were alive for the consistency level, so nothing was tried. */
class UnavailableException extends ExecutionException {}
