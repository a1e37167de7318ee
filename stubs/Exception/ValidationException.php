<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The server refused a request without running it. */
class ValidationException extends RuntimeException {}
