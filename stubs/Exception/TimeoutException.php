<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The driver stopped waiting. A write may still have been applied. */
class TimeoutException extends RuntimeException {}
